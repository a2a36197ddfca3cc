"""What the papers report, in percent. These are the only results that are not computed."""

from typing import NamedTuple

# M Anvesh, "Machine Learning Approaches for Breast Cancer Diagnosis and their Comparison", 2014.
TRAINING_SIZES = (200, 300, 400, 500, 600)
TABLE_7_1 = {
    "Gaussian NB": (68.5371, 73.9348, 76.5886, 77.8894, 78.7879),
    "KDE NB": (96.994, 98.2456, 98.9967, 99.4975, 98.9899),
    "k-NN": (96.7936, 97.9950, 98.9967, 100, 100),
    "MLP": (68.5317, 73.9348, 76.5886, 78.8945, 79.7980),
    "RBF network": (97.3948, 97.995, 98.6622, 100, 98.9899),
    "SVM": (97.3948, 97.9950, 98.9967, 98.4925, 97.9798),
}

# Walaa Gad, "SVM-Kmeans: Support Vector Machine based on Kmeans Clustering for Breast Cancer
# Diagnosis". The transcription that these come from lost every digit 2.
AS_READ, RESTORED, UNSURE = "as read", "restored", "unsure"


class Reported(NamedTuple):
    method: str
    data: str
    accuracy: float
    source: str = AS_READ


PROPOSED = "SVM-Kmeans"
# The text gives the proposed method's lead over some rows, which fixes their lost digits.
TABLE_III = (
    Reported("CART", "wdbc", 92.61, RESTORED),  # "9.61", with a lead of "7."
    Reported("Hybrid approach", "wdbc", 95.96),
    Reported("SMO", "wdbc", 97),
    Reported("CatfishBPSO", "wdbc", 98),
    Reported("Fuzzy rules", "wdbc", 96.08),
    Reported("Fuzzy clustering", "wdbc", 95.57),
    Reported("CBRGenetic", "wdbc", 97.37),
    Reported("Neuro-fuzzy", "wdbc", 95.05),
    Reported(PROPOSED, "wdbc", 99.8),
    Reported("SMO", "wpbc", 77.31),
    Reported("Jordan-Elman net", "wpbc", 70.7, UNSURE),  # no reading fits its lead of "7.75"
    Reported("RBF-SVM", "wpbc", 76.32, RESTORED),  # "76.3", with a lead of ".18"
    Reported(PROPOSED, "wpbc", 98.5),  # printed as SVM-SVM on WPDC
)
PLAIN_SVM = {"wdbc": 96.8, "wpbc": 76.2}  # the second is restored from "76."
AT_BEST_K = {"wdbc": 99.9, "wpbc": 98.9}  # in the text on Figures 5 and 6
BEST_K = 2
PRECISION = RECALL = 99.0


def proposed(data: str) -> float:
    return next(row.accuracy for row in TABLE_III if (row.method, row.data) == (PROPOSED, data))
