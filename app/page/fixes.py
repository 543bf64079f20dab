"""A fix, in the few words that fit on its button."""

from descentlab.app.experiment.links import Query

PHRASES = {
    "scale": "standardised features",
    "loss": "the {} loss",
    "optimiser": "{}",
    "schedule": "a {} schedule",
    "batch": "batch\u00a0{}",
    "reduce": "the {}",
    "stop": "stop on {}",
    "start": "start {}",
    "lr": "η\u00a0=\u00a0{}",
    "steps": "{}\u00a0steps",
}


def fix_label(fix: Query) -> str:
    known = [phrase.format(fix[key]) for key, phrase in PHRASES.items() if key in fix]
    phrases = known + [f"{key} {value}" for key, value in fix.items() if key not in PHRASES]
    return "Use " + ", ".join(phrases[:2]) + (", …" if len(phrases) > 2 else "")
