"""Training the tiny GPT: one model, or twins that differ only in the mask."""

import math
from copy import copy, deepcopy
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from core.attention import Attention
from core.corpus import Corpus
from core.errors import InputError
from core.limits import MAX_SEED, Range
from core.network.heads import Array, array
from core.results import short_repr
from core.sampling import Sampler
from core.tiny.gpt import TinyConfig, TinyGPT
from core.tiny.questions import attend_tiny, write

BATCH = 16
MAX_STEPS = 3_000
RANGES = {
    "layers": Range(1, 4),
    "heads": Range(1, 8),
    "width": Range(8, 128),
    "context": Range(4, 64),
    "rate": Range(1e-5, 10.0),
    "seed": Range(0, MAX_SEED),
}
REPORTED_STEPS = frozenset({0, 1, 10, 25, *range(50, MAX_STEPS + 1, 50)})
SLOW_RATE = 5e-4  # of `slow_step`, so that one update can be followed
_AVERAGED_STEPS = 10
_HELD_OUT_PREFIXES = 384
_SAMPLE_LENGTH = 90


@dataclass(frozen=True)
class Recipe:
    """A tiny model's sizes, and how it is trained. RANGES bounds each field."""

    layers: int = TinyConfig.layers
    heads: int = TinyConfig.heads
    width: int = TinyConfig.width
    context: int = TinyConfig.context
    rate: float = 5e-3  # the learning rate
    seed: int = 0  # fixes the first parameters and the order of the batches

    def __post_init__(self) -> None:
        for name, allowed in RANGES.items():
            allowed.check(name, getattr(self, name))
        if self.width % self.heads:
            divisors = (n for n in range(1, self.width + 1) if self.width % n == 0)
            fits = ", ".join(str(n) for n in divisors if n in RANGES["heads"])
            raise InputError(
                f"Each head takes an equal share of the width, and {self.heads} does not divide "
                f"{self.width}. These numbers of heads do: {fits}."
            )

    def build(self, vocabulary: int, masked: bool = True) -> TinyGPT:
        """A new model for `vocabulary` tokens. Its parameters depend on the seed alone."""
        model = TinyGPT(
            TinyConfig(vocabulary, self.layers, self.heads, self.width, self.context, masked)
        )
        rng = torch.Generator().manual_seed(self.seed)
        for name, weights in model.named_parameters():
            if weights.ndim == 2:
                weights.data.normal_(std=self.width**-0.5 / 2, generator=rng)
            else:  # a bias, or a norm's scale
                weights.data.fill_(0 if name.endswith("bias") else 1)
        return model


@short_repr
@dataclass(frozen=True)
class Report:
    """How good a model was after `step` updates."""

    step: int
    training_loss: float | None  # the mean over the last 10 batches; None before the first
    held_out_loss: float  # on unseen text, with nothing after the position to read
    sample: str  # what it wrote, at temperature 0.8


@dataclass(eq=False, repr=False)
class Learner:
    """A model, with its optimizer and its record."""

    model: TinyGPT
    optimizer: torch.optim.Optimizer
    reports: tuple[Report, ...] = ()
    losses: list[float] = field(default_factory=list)  # of each batch so far

    def __repr__(self) -> str:
        return f"Learner({self.parameters:,} parameters, {len(self.losses):,} updates)"

    @staticmethod
    def of(recipe: Recipe, vocabulary: int, masked: bool = True) -> "Learner":
        """An untrained learner, with the arguments of `Recipe.build`."""
        model = recipe.build(vocabulary, masked)
        return Learner(model, torch.optim.AdamW(model.parameters(), recipe.rate, fused=True))

    @property
    def parameters(self) -> int:
        """How many numbers the model learns."""
        return sum(weights.numel() for weights in self.model.parameters())

    def learn(self, inputs: Tensor, targets: Tensor) -> Tensor:
        """One update on ids of shape (B, T). Returns the logits from before it: (B, T, V)."""
        logits: Tensor = self.model(inputs)  # (B, T, V)
        loss = cross_entropy(logits.flatten(0, 1), targets.flatten())  # (B·T, V) against (B·T)
        self.optimizer.zero_grad()
        loss.backward()
        self.optimizer.step()
        self.losses.append(loss.item())
        return logits.detach()


class Run:
    """A training run of one model or, with `twins`, also of a copy that has no mask.

    The same corpus, recipe and steps give the same models and reports, however it was paused.
    """

    def __init__(self, corpus: Corpus, recipe: Recipe, twins: bool = False) -> None:
        self.corpus, self.recipe = corpus, recipe
        masks = (True, False) if twins else (True,)
        self.learners = [Learner.of(recipe, len(corpus.alphabet), masked) for masked in masks]
        self.steps = 0
        self.trouble: str | None = None  # why it cannot go on
        cut = len(corpus.ids) * 9 // 10
        self._training, self._held_out = corpus.ids[:cut], corpus.ids[cut:]
        self._rng = np.random.default_rng(recipe.seed)
        self.report()

    def __repr__(self) -> str:
        losses = " and ".join(f"{one.reports[-1].held_out_loss:.2f}" for one in self.learners)
        return f"Run(step {self.steps:,}, held-out loss {losses})"

    @property
    def blind_loss(self) -> float:
        """The loss of a model that finds every character equally likely."""
        return math.log(len(self.corpus.alphabet))

    @property
    def finished(self) -> bool:
        """Whether it can take no more steps."""
        return self.trouble is not None or self.steps >= MAX_STEPS

    def copy(self) -> "Run":
        """A checkpoint: a run that goes on just as this one would, and shares only its text."""
        saved = copy(self)
        saved.learners, saved._rng = deepcopy((self.learners, self._rng))
        return saved

    def step(self) -> None:
        """Update each learner on the same batch, and report if this is one of REPORTED_STEPS."""
        spans = self._training.unfold(0, self.recipe.context + 1, 1)
        batch = spans[self._rng.integers(len(spans), size=BATCH)].long()  # (B, T + 1)
        for learner in self.learners:
            learner.learn(batch[:, :-1], batch[:, 1:])
        self.steps += 1
        worst = np.max([learner.losses[-1] for learner in self.learners])
        if not worst < 5 * max(self.blind_loss, 1):
            self.trouble = (
                f"The loss diverged at step {self.steps}: it reached {worst:.3g}, where blind "
                f"guessing scores {self.blind_loss:.2f}. Each update overshoots, so lower the "
                "learning rate."
            )
        elif self.steps in REPORTED_STEPS:
            self.report()

    def report(self) -> None:
        """Score and sample each learner as it stands, unless that has been done.

        A report from between REPORTED_STEPS lasts only until the next, so a pause leaves no trace.
        """
        prompt = self.example()[:4]
        for learner in self.learners:
            if learner.reports and learner.reports[-1].step == self.steps:
                continue
            written = write(learner.model, prompt, Sampler(0.8, seed=0), _SAMPLE_LENGTH)
            training = float(np.mean(learner.losses[-_AVERAGED_STEPS:])) if self.steps else None
            latest = Report(
                self.steps, training, self._score(learner), self.corpus.text(prompt + written)
            )
            learner.reports = (*(r for r in learner.reports if r.step in REPORTED_STEPS), latest)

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

    def attend(self, length: int) -> tuple[Attention, ...]:
        """Each learner's attention over the first `length` characters of `example()`."""
        ids = self.example()[:length]
        return tuple(attend_tiny(learner.model, self.corpus, ids) for learner in self.learners)

    def example(self) -> list[int]:
        """One context's worth of held-out text, from the start of a line or word if one is near."""
        near = self.corpus.text(self._held_out[:36].tolist())
        start = near.find("\n" if "\n" in near else " ") + 1
        return list(self._held_out[start : start + self.recipe.context].tolist())


@dataclass(frozen=True, eq=False, repr=False)
class SlowStep:
    """The numbers from around one update, for a word of T + 1 characters, V of them different."""

    corpus: Corpus
    logits: Array  # (T, V), before the update
    before: Array  # (T, V): probabilities
    after: Array  # (T, V)
    parameters: int

    def __repr__(self) -> str:
        before, after = self.losses(self.before).mean(), self.losses(self.after).mean()
        return f"SlowStep(loss from {before:.2f} to {after:.2f})"

    def losses(self, probs: Array) -> Array:
        """(T,): minus the log of each target's probability in `probs`, which is (T, V)."""
        return np.asarray(np.log(1 / probs[np.arange(len(probs)), self.corpus.ids[1:].numpy()]))


def slow_step(word: str, updates: int = 1) -> SlowStep:
    """Give a new model `updates` updates on one `word`, and keep the numbers of the last."""
    if not 2 <= len(word) <= 12:
        raise InputError("Type from 2 to 12 characters: one step has to fit on the screen.")
    corpus = Corpus.of(word)
    inputs, targets = corpus.ids[None, :-1].long(), corpus.ids[None, 1:].long()
    learner = Learner.of(Recipe(rate=SLOW_RATE), len(corpus.alphabet))
    logits = [learner.learn(inputs, targets) for _ in range(updates)][-1][0]
    after = learner.model(inputs)[0].softmax(-1)
    return SlowStep(
        corpus, array(logits), array(logits.softmax(-1)), array(after), learner.parameters
    )
