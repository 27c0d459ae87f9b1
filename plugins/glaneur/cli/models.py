"""Opens the model for `read` and `eval`, which have no database."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from glaneur.cli.terminal import note
from glaneur.extract.exam_results import remembered
from glaneur.extract.model import Endpoint, Model
from glaneur.local.weights import chosen_model
from glaneur.settings import Settings


@contextmanager
def standalone_model(settings: Settings) -> Iterator[Model]:
    """Yield the user's model, or the embedded one, which is left running only if it already was."""
    named = Endpoint.from_settings(settings) if settings.llm_url else None
    with ExitStack() as cleanup:

        def embedded() -> Endpoint:
            from glaneur.local.services import ensure, running, stop

            if "model" not in running(settings):
                cleanup.callback(stop, settings, "model")
            return Endpoint.from_settings(ensure(settings, "model", say=note))

        model = cleanup.enter_context(Model(lambda: named or embedded()))
        model.name = named.name if named else chosen_model(settings)
        # The embedded model is the same on whichever port it starts.
        with remembered(model, settings.cache, named.url if named else "embedded", model.name):
            yield model
