"""Small random models of any family, saved as a user's folder would be."""

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

SIZES = {
    "vocab_size": 260,
    "hidden_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "head_dim": 8,
    "intermediate_size": 48,
    "max_position_embeddings": 128,
    "bos_token_id": 0,
    "pad_token_id": 1,
    "eos_token_id": 2,
}


def byte_tokenizer():
    """One token for each byte, after four special ones. It saves and loads in no time."""
    spellings = ["<s>", "<pad>", "</s>", "<mask>", *sorted(pre_tokenizers.ByteLevel.alphabet())]
    backend = Tokenizer(models.BPE({spelling: at for at, spelling in enumerate(spellings)}, []))
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    backend.decoder = decoders.ByteLevel()
    return transformers.PreTrainedTokenizerFast(tokenizer_object=backend, mask_token="<mask>")


def save_tiny(folder, family, masked=False, **fields):
    """Save a model of this family in `folder`, and return it as plain transformers runs it."""
    torch.manual_seed(0)
    config_class = transformers.CONFIG_MAPPING[family]
    spelled = config_class.attribute_map
    sizes = {key: n for key, n in SIZES.items() if hasattr(config_class, spelled.get(key, key))}
    auto = transformers.AutoModelForMaskedLM if masked else transformers.AutoModelForCausalLM
    network = auto.from_config(config_class(**sizes | fields), attn_implementation="eager")
    network.eval().requires_grad_(False).save_pretrained(folder)
    byte_tokenizer().save_pretrained(folder)
    return network
