import pytest

from tests.publish.receiver import SECRET, Receiver


@pytest.fixture
def receiver(project):
    receiver = Receiver()
    project.environment |= {"GLANEUR_WEBHOOK_URL": receiver.url, "GLANEUR_WEBHOOK_SECRET": SECRET}
    yield receiver
    receiver.stop()
