"""The engine's options and its advice, in the words of a user of Python."""

import re

# Parameters that are options of the engine under another name, or under their own.
OPTIONS = {
    "hidden_layer_sizes": "hidden",
    "solver": "trainer",
    "alpha": "l2",
    "batch_size": "batch",
    "learning_rate": "schedule",
    "learning_rate_init": "rate",
    "max_iter": "epochs",
    "tol": "tolerance",
    "validation_fraction": "validation",
    "beta_1": "momentum",
    "beta_2": "beta2",
    "n_iter_no_change": "patience",
    "test_fraction": "test",
    "max_time": "time",
} | {
    name: name.replace("_", "-")
    for name in (
        *("activation", "loss", "momentum", "output_activation", "init", "scale", "precision"),
        *("ensemble", "restarts", "bias_rate", "weight_decay", "input_rate", "input_lasso"),
        *("averaging", "damping", "eager_updates", "goal", "rotate_validation", "keep_last"),
    )
}

# What to say in place of an option that one of the engine's messages names.
_WORDING = {option: name for name, option in OPTIONS.items()} | {
    "no-shuffle": "shuffle=False",
    "seed": "random_state",
    "class-weights": "class_weight",
    "weights": "sample_weight",
    "from": "from_model",
    "categories": "astype('category')",
    "ignore": "DataFrame.drop",
}
# Advice on columns that takes other words than an option's name.
_ADVICE = {
    r"--ignore (\d+) leaves": r"dropping column \1 leaves",
    r"give --categories \d+ or --ignore \d+": "convert it with astype('category') or drop it",
    r"--categories \d+": "astype('category')",
    r"give --dates( dmy, mdy or ymd)?": "convert the column with pandas.to_datetime",
    r"--ignore \d+": "drop it",
    r"(name it with|give) --missing": "replace it with NaN",
    r", or say which with --inputs": "",
    r"--inputs takes": "astype('category') takes",
}


def reworded(message: str) -> str:
    for theirs, ours in _ADVICE.items():
        message = re.sub(theirs, ours, message)
    # Dashes within a word or after a quote are in a name of the user's.
    option = r"(?<![^ (])--([a-z][a-z0-9-]*)"
    return re.sub(option, lambda found: _WORDING.get(found[1], found[0]), message)
