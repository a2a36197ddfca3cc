"""Random crops of a source, as other laboratories might have stained and photographed them."""

import cv2
import numpy as np

SIDE = 64
# Colours are standardised by their surroundings, as in cytodiag.images.segmentation.
WINDOW, LEAST_SPREAD = 128, 0.04
STAINS = np.array([[0.65, 0.70, 0.29], [0.07, 0.99, 0.11], [0.27, 0.57, 0.78]])  # Ruifrok's


def crop(source, random):
    """The network's input, and its targets."""
    height, width = source.image.shape[:2]
    centre = random.uniform(24, [width - 24, height - 24])
    if len(source.centres) and random.random() < 0.8:
        centre = random.choice(source.centres) + random.uniform(-26, 26, 2)
    angle, stretch = random.uniform(0, 2 * np.pi), np.exp(random.normal(0, 0.1))
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    zoom = source.zoom * np.exp(random.uniform(-0.45, 0.55))
    linear = zoom * np.diag([stretch * random.choice([-1, 1]), 1 / stretch]) @ turn

    def warp(array, linear, side, border):
        matrix = np.c_[linear, side / 2 - linear @ centre]
        return cv2.warpAffine(array, matrix, (side, side), borderMode=border)

    image = warp(source.image, linear, SIDE, cv2.BORDER_REFLECT)
    window = warp(source.image, linear * 16 / WINDOW, 16, cv2.BORDER_REFLECT)
    targets = np.dstack([warp(t, linear, SIDE, cv2.BORDER_CONSTANT) for t in source.targets])
    targets[..., 2:4] = targets[..., 2:4] @ linear.T.astype(np.float32)
    pixels = np.vstack([image, window.reshape(-1, SIDE, 3)]).astype(np.float32) / 255
    empty = random.random() < 0.02
    if empty:
        pixels[:] = random.uniform(0.3, 1) + random.normal(0, 0.03, 3)
        targets[:] = 0, 0, 0, 0, 1, 1
    pixels = restain(pixels, random)
    if empty or random.random() < 0.15:  # a lamp that fades towards a corner
        fade = np.hypot(*np.indices((SIDE, SIDE)) - random.uniform(-60, 120, (2, 1, 1)))
        pixels[:SIDE] *= 1 - random.uniform(0, 0.4) * (fade[..., None] / fade.max()) ** 2
    pixels[:SIDE] = refocus(pixels[:SIDE], random)
    noise = random.uniform(0, 0.15 if empty else 0.02) * random.random()
    pixels += noise * random.standard_normal((*pixels.shape[:2], random.choice([1, 3])), np.float32)
    mean, spread = cv2.meanStdDev(pixels.clip(0, 1, out=pixels)[SIDE:])
    spread = np.sqrt(np.mean(spread**2)) * np.exp(random.normal(0, 0.15))
    return ((pixels[:SIDE] - mean.ravel()) / (spread + LEAST_SPREAD)).astype(np.float32), targets


def restain(pixels, random):
    """Other amounts and hues of the stains, another lamp, and sometimes a grey camera."""
    white = np.maximum(pixels.max(), 0.6) if random.random() < 0.7 else 1
    density = -np.log(np.maximum(pixels / white, 0.02))
    stains = (STAINS + random.normal(0, 0.07, (3, 3))) * np.exp(random.normal(0, 0.2, (3, 1)))
    mix = np.linalg.solve(STAINS, stains) * np.exp(random.uniform(-0.6, 0.5))
    pixels = np.exp(-cv2.transform(density, mix.T))
    low, high = random.uniform(0, 0.8) * pixels.min(), min(1, pixels.max() * random.uniform(1, 1.6))
    pixels = ((pixels - low) / (high - low + 1e-3)).clip(0, 1)
    colour = 0 if random.random() < 0.1 else random.uniform(0.5, 1.3)
    grey = np.tile([0.299, 0.587, 0.114], (3, 1))
    lamp = np.exp(random.normal(0, 0.04 * colour, (3, 1)))
    return cv2.transform(pixels, lamp * (grey + colour * (np.eye(3) - grey)))


def refocus(image, random):
    blurred = cv2.GaussianBlur(image, (0, 0), random.uniform(0.6, 1.4))
    return blurred + random.choice([0.3, 1, 1, 1.5, 2, 2.5]) * (image - blurred)
