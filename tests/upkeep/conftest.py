from tests.digest.conftest import town
from tests.publish.conftest import receiver

__all__ = ["receiver", "town"]
