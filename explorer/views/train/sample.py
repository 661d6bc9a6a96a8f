"""One training step, in plain torch."""

from core.training import SLOW_RATE, SlowStep
from explorer.views.samples import Sample


def sample(word: str, step: SlowStep) -> Sample:
    source = f"""\
import torch
from core.training import Recipe

word = {word!r}
alphabet = sorted(set(word))
ids = torch.tensor([[alphabet.index(char) for char in word]])  # (1, T + 1)
inputs, targets = ids[:, :-1], ids[:, 1:]  # shifted by one

model = Recipe().build(len(alphabet))  # the TinyGPT in the model's file, with seed 0
optimizer = torch.optim.AdamW(model.parameters(), lr={SLOW_RATE})

logits = model(inputs)  # (B, T, V)
loss = torch.nn.functional.cross_entropy(logits.flatten(0, 1), targets.flatten())
loss.backward()  # how each parameter should change
optimizer.step()  # change it a little
print(f"first loss {{loss:.2f}}")"""
    return Sample(source, f"first loss {step.losses(step.before).mean():.2f}")
