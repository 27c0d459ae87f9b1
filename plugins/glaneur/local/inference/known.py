"""The models that Glaneur can download, and how each one marks the turns of a chat."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ChatFormat:
    """What opens each role's turn, and what closes any turn.

    A model's own template is not used: it would let a page's text be taken for these marks.
    """

    system: str = "<|im_start|>system\n"
    user: str = "<|im_start|>user\n"
    assistant: str = "<|im_start|>assistant\n"
    end: str = "<|im_end|>"


@dataclass(frozen=True)
class KnownModel:
    revision: str
    chat: ChatFormat = ChatFormat()
    bits: int = 4


KNOWN = {
    "HuggingFaceTB/SmolLM3-3B": KnownModel(
        "fcdab600285a1a9288ed2b08a38e2499bb9cca79",
        ChatFormat(
            system="<|im_start|>system\n## Metadata\n\nReasoning Mode: /no_think\n\n## Custom Instructions\n\n",
            assistant="<|im_start|>assistant\n<think>\n\n</think>\n",
        ),
    ),
    "ibm-granite/granite-3.3-2b-instruct": KnownModel(
        "707f574c62054322f6b5b04b6d075f0a8f05e0f0",
        ChatFormat(
            *(f"<|start_of_role|>{role}<|end_of_role|>" for role in ("system", "user", "assistant")),
            end="<|end_of_text|>",
        ),
    ),
    "HuggingFaceTB/SmolLM2-135M-Instruct": KnownModel("12fd25f77366fa6b3b4b768ec3050bf629380bac", bits=8),
    "HuggingFaceTB/SmolLM2-360M-Instruct": KnownModel("a10cc1512eabd3dde888204e902eca88bddb4951", bits=8),
    "HuggingFaceTB/SmolLM2-1.7B-Instruct": KnownModel("31b70e2e869a7173562077fd711b654946d38674", bits=8),
}
