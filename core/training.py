"""Training the tiny GPT: one model, or twins that differ only in the mask."""

import math
from dataclasses import dataclass, field
from time import perf_counter

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from core.corpus import Corpus
from core.errors import InputError
from core.network.heads import Array, array
from core.sampling import Sampler
from core.tiny.gpt import TinyConfig, TinyGPT
from core.tiny.questions import write

BATCH = 16
REPORT_EVERY = 50
MAX_STEPS = 3_000
MAX_SECONDS = 120
RANGES = {
    "layers": (1, 4),
    "heads": (1, 8),
    "width": (8, 128),
    "context": (4, 64),
    "rate": (1e-5, 10.0),
}
SLOW_RATE = 5e-4  # of `slow_step`, so that one update can be followed
_HELD_OUT_PREFIXES = 384
_SAMPLE_LENGTH = 90


@dataclass(frozen=True)
class Recipe:
    layers: int = 2
    heads: int = 4
    width: int = 64
    context: int = 32
    rate: float = 5e-3
    seed: int = 0

    def __post_init__(self) -> None:
        for name, (low, high) in RANGES.items():
            if not low <= getattr(self, name) <= high:
                raise InputError(f"The {name} must be from {low:g} to {high:g}.")
        if self.width % self.heads:
            fits = ", ".join(
                str(n) for n in range(1, 1 + int(RANGES["heads"][1])) if not self.width % n
            )
            raise InputError(
                f"Each head takes an equal share of the width, and {self.heads} does not divide "
                f"{self.width}. These numbers of heads do: {fits}."
            )

    def build(self, vocabulary: int, masked: bool = True) -> TinyGPT:
        """A new model, whose weights depend on the seed alone."""
        model = TinyGPT(
            TinyConfig(vocabulary, self.layers, self.heads, self.width, self.context, masked)
        )
        luck = torch.Generator().manual_seed(self.seed)
        for name, weights in model.named_parameters():
            if weights.ndim == 2:
                weights.data.normal_(std=self.width**-0.5 / 2, generator=luck)
            else:  # a bias, or a norm's scale
                weights.data.fill_(0 if name.endswith("bias") else 1)
        return model


@dataclass(frozen=True)
class Report:
    step: int
    training_loss: float  # the mean since the last report
    held_out_loss: float  # on unseen text, with nothing after the position to read
    sample: str


@dataclass(eq=False)
class Learner:
    model: TinyGPT
    optimizer: torch.optim.Optimizer
    reports: list[Report] = field(default_factory=list)
    recent_losses: list[float] = field(default_factory=list)

    @staticmethod
    def of(recipe: Recipe, vocabulary: int, masked: bool = True) -> "Learner":
        model = recipe.build(vocabulary, masked)
        return Learner(model, torch.optim.AdamW(model.parameters(), recipe.rate, fused=True))

    def learn(self, inputs: Tensor, targets: Tensor) -> Tensor:
        """One update. Returns the logits from before it."""
        logits: Tensor = self.model(inputs)  # (B, T, V)
        loss = cross_entropy(logits.flatten(0, 1), targets.flatten())  # (B·T, V) against (B·T)
        self.optimizer.zero_grad()
        loss.backward()
        self.optimizer.step()
        self.recent_losses.append(loss.item())
        return logits.detach()


class Run:
    """A training run. The same corpus and recipe give the same run, however it is paused."""

    def __init__(self, corpus: Corpus, recipe: Recipe, twins: bool = False) -> None:
        self.corpus, self.recipe = corpus, recipe
        masks = (True, False) if twins else (True,)
        self.learners = [Learner.of(recipe, len(corpus.alphabet), masked) for masked in masks]
        self.steps, self.seconds = 0, 0.0
        self.trouble: str | None = None
        cut = len(corpus.ids) * 9 // 10
        self._training, self._held_out = corpus.ids[:cut], corpus.ids[cut:]
        self._luck = np.random.default_rng(recipe.seed)

    @property
    def blind_loss(self) -> float:
        """The loss of a model that finds every character equally likely."""
        return math.log(len(self.corpus.alphabet))

    @property
    def finished(self) -> bool:
        return self.trouble is not None or self.steps >= MAX_STEPS or self.seconds >= MAX_SECONDS

    def step(self) -> None:
        """Update each learner on the same batch."""
        start = perf_counter()
        spans = self._training.unfold(0, self.recipe.context + 1, 1)
        batch = spans[self._luck.integers(len(spans), size=BATCH)].long()  # (B, T + 1)
        for learner in self.learners:
            learner.learn(batch[:, :-1], batch[:, 1:])
        self.steps += 1
        worst = max(learner.recent_losses[-1] for learner in self.learners)
        if not worst < 5 * max(self.blind_loss, 1):
            self.trouble = (
                f"The loss diverged at step {self.steps}: it reached {worst:.3g}, where blind "
                f"guessing scores {self.blind_loss:.2f}. Each update overshoots, so lower the "
                "learning rate."
            )
        elif self.steps == 1 or self.steps % REPORT_EVERY == 0:
            self.report()
        self.seconds += perf_counter() - start

    def report(self) -> None:
        """Score and sample each learner as it stands, unless that has been done."""
        prompt = self.example()[:4]
        for learner in self.learners:
            if learner.recent_losses:
                ids = write(learner.model, prompt, Sampler(0.8, seed=0), _SAMPLE_LENGTH)
                sample = self.corpus.text(prompt + ids)
                training = float(np.mean(learner.recent_losses))
                learner.reports.append(Report(self.steps, training, self._score(learner), sample))
                learner.recent_losses.clear()

    @torch.inference_mode()
    def _score(self, learner: Learner) -> float:
        """Held-out loss on prefixes alone, so that a model with no mask has no answer to read."""
        spans = self._held_out.unfold(0, self.recipe.context + 1, 1)
        spans = spans[torch.linspace(0, len(spans) - 1, _HELD_OUT_PREFIXES).long()].long()
        lengths = np.linspace(1, self.recipe.context, 8).astype(int)
        losses = [
            cross_entropy(learner.model(rows[:, :length])[:, -1], rows[:, length])
            for rows, length in zip(spans.chunk(len(lengths)), lengths, strict=True)
        ]
        return float(torch.stack(losses).mean())

    def example(self) -> list[int]:
        """One context's worth of held-out text, from the start of a line or word if one is near."""
        near = self.corpus.text(self._held_out[:36].tolist())
        start = near.find("\n" if "\n" in near else " ") + 1
        return list(self._held_out[start : start + self.recipe.context].tolist())


@dataclass(frozen=True, eq=False)
class SlowStep:
    corpus: Corpus
    logits: Array  # (T, V), before the update
    before: Array  # (T, V): probabilities
    after: Array
    parameters: int

    def losses(self, probs: Array) -> Array:
        """Each position's cross-entropy: minus the log of its target's probability."""
        return np.asarray(np.log(1 / probs[np.arange(len(probs)), self.corpus.ids[1:].numpy()]))


def slow_step(word: str, updates: int = 1) -> SlowStep:
    """Train a new model on one word, and keep the numbers from around its last update."""
    if not 2 <= len(word) <= 12:
        raise InputError("Type from 2 to 12 characters: one step has to fit on the screen.")
    corpus = Corpus.of(word)
    inputs, targets = corpus.ids[None, :-1].long(), corpus.ids[None, 1:].long()
    learner = Learner.of(Recipe(rate=SLOW_RATE), len(corpus.alphabet))
    logits = [learner.learn(inputs, targets) for _ in range(updates)][-1][0]
    after = learner.model(inputs)[0].softmax(-1)
    parameters = sum(weights.numel() for weights in learner.model.parameters())
    return SlowStep(corpus, array(logits), array(logits.softmax(-1)), array(after), parameters)
