"""A tiny random model that has a chat template."""

from tests.tiny_models import byte_tokenizer, save_tiny

TEMPLATE = (
    "{% if messages[0].role != 'system' %}<s>system\nBe kind.</s>{% endif %}"
    "{% for m in messages %}<s>{{ m.role }}\n{{ m.content }}</s>{% endfor %}<s>assistant\n"
    "{{ '' }}"
)


def save_chat(folder, template=TEMPLATE, **fields):
    """Save the model in `folder`. Returns its network and tokenizer, as transformers runs them."""
    sizes = {"max_position_embeddings": 512, "initializer_range": 0.5}
    network, tokenizer = save_tiny(folder, "mistral", **sizes | fields), byte_tokenizer()
    tokenizer.add_special_tokens({"eos_token": "</s>", "additional_special_tokens": ["<s>"]})
    tokenizer.chat_template = template
    tokenizer.save_pretrained(folder)
    return network, tokenizer
