"""The models that Glaneur can download, and how each one marks the turns of a chat."""

from dataclasses import dataclass

DEFAULT_MODEL = "HuggingFaceTB/SmolLM3-3B"
SMALLEST_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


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
class SourceFile:
    name: str
    size: int
    sha256: str


@dataclass(frozen=True)
class KnownModel:
    revision: str
    files: tuple[SourceFile, ...]
    disk_gb: float
    """What it takes once converted."""
    memory_gb: float
    """What it takes with a prompt of 2,000 tokens, rounded up."""
    bits: int
    chat: ChatFormat = ChatFormat()


_SMOLLM2_TOKENIZER = SourceFile(
    "tokenizer.json", 2_104_556, "9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c"
)

KNOWN = {
    "HuggingFaceTB/SmolLM3-3B": KnownModel(
        "fcdab600285a1a9288ed2b08a38e2499bb9cca79",
        (
            SourceFile(
                "config.json", 1915, "c72b1031274ff4626e434d0019e88e95a767460135db9ee492eb80652b786af1"
            ),
            SourceFile(
                "tokenizer.json",
                17_208_819,
                "7b6a500b662a34eb3f0374db856ba4ad7de4c81040571d78dc0d357238930005",
            ),
            SourceFile(
                "model-00001-of-00002.safetensors",
                4_966_315_264,
                "e5eed4113a925264c33e3cdf76cd9f547c06a207ef2270914a7274a2bf685ffd",
            ),
            SourceFile(
                "model-00002-of-00002.safetensors",
                1_183_919_744,
                "6c3ad90646457295723e4da5ee8afac47006e20407b122df5174693dd8d68a43",
            ),
        ),
        disk_gb=2.7,
        memory_gb=3,
        bits=4,
        chat=ChatFormat(
            system="<|im_start|>system\n## Metadata\n\nReasoning Mode: /no_think\n\n"
            "## Custom Instructions\n\n",
            assistant="<|im_start|>assistant\n<think>\n\n</think>\n",
        ),
    ),
    "ibm-granite/granite-3.3-2b-instruct": KnownModel(
        "707f574c62054322f6b5b04b6d075f0a8f05e0f0",
        (
            SourceFile(
                "config.json", 787, "9202d328d8368958aab7dad89a8e6aa35c250b3a2eedd2d8850ee0bcceca65f6"
            ),
            SourceFile(
                "tokenizer.json",
                3_476_578,
                "91168e938f05796aa6dcca7e485e4b30ab52785320c7a6391ecef86e6c84681e",
            ),
            SourceFile(
                "model-00001-of-00002.safetensors",
                4_999_999_840,
                "12880d33c0ad4726af5cf8c07406905f9b496253c58ee46f52be8bde8ccf2254",
            ),
            SourceFile(
                "model-00002-of-00002.safetensors",
                67_121_712,
                "a8757c5bf7627933e7fddbd9bab0533491b4dc0962820e0617f356ca1a379ffa",
            ),
        ),
        disk_gb=1.9,
        memory_gb=2.5,
        bits=4,
        chat=ChatFormat(
            system="<|start_of_role|>system<|end_of_role|>",
            user="<|start_of_role|>user<|end_of_role|>",
            assistant="<|start_of_role|>assistant<|end_of_role|>",
            end="<|end_of_text|>",
        ),
    ),
    "HuggingFaceTB/SmolLM2-135M-Instruct": KnownModel(
        "12fd25f77366fa6b3b4b768ec3050bf629380bac",
        (
            SourceFile(
                "config.json", 861, "8eb740e8bbe4cff95ea7b4588d17a2432deb16e8075bc5828ff7ba9be94d982a"
            ),
            _SMOLLM2_TOKENIZER,
            SourceFile(
                "model.safetensors",
                269_060_552,
                "5af571cbf074e6d21a03528d2330792e532ca608f24ac70a143f6b369968ab8c",
            ),
        ),
        disk_gb=0.3,
        memory_gb=0.6,
        bits=8,
    ),
    "HuggingFaceTB/SmolLM2-360M-Instruct": KnownModel(
        "a10cc1512eabd3dde888204e902eca88bddb4951",
        (
            SourceFile(
                "config.json", 846, "224f72354f10d617a359cc82ad15a3c96e866b9b2ffadb81997eeea9e88e22ee"
            ),
            _SMOLLM2_TOKENIZER,
            SourceFile(
                "model.safetensors",
                723_674_912,
                "e6bffe7435d7ddc10fd3b9a9efd429dafbacb1cb17015fb5562664e7532bf86e",
            ),
        ),
        disk_gb=0.6,
        memory_gb=1,
        bits=8,
    ),
    "HuggingFaceTB/SmolLM2-1.7B-Instruct": KnownModel(
        "31b70e2e869a7173562077fd711b654946d38674",
        (
            SourceFile(
                "config.json", 908, "994f50b16abb4ae00880baefe03c10260b5bd608d2bf586f7056ca05a534feea"
            ),
            _SMOLLM2_TOKENIZER,
            SourceFile(
                "model.safetensors",
                3_422_777_952,
                "f55217be716b6a997b97b9d8d7eb6fad02e00858f5010ec24f64603c3a98a0e8",
            ),
        ),
        disk_gb=2.2,
        memory_gb=3.3,
        bits=8,
    ),
}
