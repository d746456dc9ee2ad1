"""vecprop and its peers, each trained on a split and scored on its test rows."""

import json
import subprocess
import time
import warnings
from collections.abc import Iterable
from dataclasses import astuple, dataclass
from pathlib import Path

import numpy as np
from sets import Array, Split
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import log_loss, root_mean_squared_error
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.preprocessing import StandardScaler

warnings.simplefilter("ignore", ConvergenceWarning)


@dataclass
class Score:
    loss: float  # RMSE, or log loss
    errors: float  # in percent of the rows; 0 for regression
    seconds: float  # of training alone
    whole_seconds: float  # for vecprop, of the whole command


def mean_of(scores: Iterable[Score]) -> Score:
    return Score(*np.mean([astuple(score) for score in scores], axis=0))


@dataclass
class Vecprop:
    program: Path
    folder: Path

    def __call__(self, split: Split, task: str, options: str = "") -> Score:
        np.save(self.folder / "train.npy", split.train)
        np.save(self.folder / "test.npy", split.test)
        words = f"train train.npy --test test.npy --task {task} --seed {split.seed} {options}"
        began = time.perf_counter()
        output = subprocess.check_output(
            [self.program, *words.split(), "--json", "--quiet"], cwd=self.folder
        )
        taken = time.perf_counter() - began
        result = json.loads(output)
        test = result["metrics"]["test"]
        if task == "regress":
            return Score(test["rmse"], 0, result["seconds"], taken)
        return Score(test["log_loss"], 100 * (1 - test["accuracy"]), result["seconds"], taken)


def standardised(split: Split) -> tuple[Array, Array, Array, Array]:
    scaler = StandardScaler()
    inputs = scaler.fit_transform(split.train[:, :-1])
    return inputs, split.train[:, -1], scaler.transform(split.test[:, :-1]), split.test[:, -1]


def scikit_learn(split: Split, task: str) -> Score:
    inputs, targets, test_inputs, truth = standardised(split)
    began = time.perf_counter()
    if task == "regress":
        center, spread = targets.mean(), targets.std()
        model = MLPRegressor(random_state=split.seed).fit(inputs, (targets - center) / spread)
        taken = time.perf_counter() - began
        error = root_mean_squared_error(truth, model.predict(test_inputs) * spread + center)
        return Score(error, 0, taken, taken)
    model = MLPClassifier(random_state=split.seed).fit(inputs, targets)
    taken = time.perf_counter() - began
    loss = log_loss(truth, model.predict_proba(test_inputs))
    return Score(loss, 100 * (1 - model.score(test_inputs, truth)), taken, taken)


def boosting(split: Split) -> Score:
    began = time.perf_counter()
    model = HistGradientBoostingRegressor(random_state=split.seed)
    model.fit(split.train[:, :-1], split.train[:, -1])
    taken = time.perf_counter() - began
    error = root_mean_squared_error(split.test[:, -1], model.predict(split.test[:, :-1]))
    return Score(error, 0, taken, taken)


def pytorch(split: Split) -> Score:
    """784-256-10 for two one-cycle epochs at batch 128, with fused Adam."""
    import torch
    from torch import nn

    torch.manual_seed(split.seed)
    torch.set_flush_denormal(True)
    inputs, targets, test_inputs, truth = map(torch.from_numpy, standardised(split))
    targets, truth = targets.long(), truth.long()
    network = nn.Sequential(nn.Linear(784, 256), nn.ReLU(), nn.Linear(256, 10))
    adam = torch.optim.Adam(network.parameters(), fused=True)
    batches = [batch for _ in range(2) for batch in torch.randperm(len(inputs)).split(128)]
    schedule = torch.optim.lr_scheduler.OneCycleLR(adam, 0.002, total_steps=len(batches))
    began = time.perf_counter()
    for batch in batches:
        adam.zero_grad()
        nn.functional.cross_entropy(network(inputs[batch]), targets[batch]).backward()
        adam.step()
        schedule.step()
    taken = time.perf_counter() - began
    with torch.no_grad():
        sums = network(test_inputs)
    errors = 100 * float((sums.argmax(1) != truth).float().mean())
    return Score(float(nn.functional.cross_entropy(sums, truth)), errors, taken, taken)
