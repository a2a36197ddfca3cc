"""A model without the columns that it never reads, so that nobody has to measure those."""

from dataclasses import fields, replace

import numpy as np

from cytodiag.arrays import Ints
from cytodiag.data.dataset import Schema, part_names
from cytodiag.fitting.tuning import Member
from cytodiag.model.model import Model, Predictor
from cytodiag.model.profile import Profile


def narrowed(model: Model) -> Model:
    """Its risks stay exactly as they are."""
    members = [member for own in model.predictors for member in own.classifier.members]
    needed = np.unique(np.concatenate([member.pipeline.needed_features() for member in members]))
    if len(needed) == len(model.schema.features):
        return model
    schema = _schema(model.schema, needed)
    predictors = tuple(_predictor(predictor, needed) for predictor in model.predictors)
    profile = _profile(model.profile, needed, schema.names)
    return replace(model, schema=schema, profile=profile, predictors=predictors)


def _schema(schema: Schema, needed: Ints) -> Schema:
    features = tuple(schema.features[at] for at in needed)
    names = {feature.name for feature in features}
    pairs = tuple(pair for pair in schema.pairs if names & {*part_names(pair)})
    return replace(schema, features=features, pairs=pairs, candidates=tuple(schema.columns))


def _profile(profile: Profile, needed: Ints, names: list[str]) -> Profile:
    def kept(part: object) -> object:
        if isinstance(part, dict):
            return {name: part[name] for name in names if name in part}
        return part[needed] if isinstance(part, np.ndarray) else part

    return replace(profile, **{f.name: kept(getattr(profile, f.name)) for f in fields(profile)})  # type: ignore[arg-type]


def _predictor(predictor: Predictor, needed: Ints) -> Predictor:
    members = tuple(_member(member, needed) for member in predictor.classifier.members)
    return replace(predictor, classifier=replace(predictor.classifier, members=members))


def _member(member: Member, needed: Ints) -> Member:
    """An encoded column that nothing reads keeps its place, and copies the first feature."""
    encoder = member.pipeline.encoder
    read = np.isin(encoder.source, needed)
    encoder = replace(
        encoder,
        source=np.where(read, needed.searchsorted(encoder.source), 0),
        category=np.where(read, encoder.category, -1),
        rated=encoder.rated[read[encoder.rated]],
        rates=encoder.rates[read[encoder.rated]],
    )
    return replace(member, pipeline=replace(member.pipeline, encoder=encoder))
