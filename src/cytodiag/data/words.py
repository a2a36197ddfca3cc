"""Column names as plain words, for the rules that go by names."""

import re


def words(name: str) -> str:
    """PatientID, patient_id and "Patient Id." all give "patient id"; "Case #" gives "case no"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).replace("#", " no ")
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))
