"""The settings of the embeddings stage."""

from typing import Annotated, Any

from pydantic import BeforeValidator, model_validator

from malmoi.settings import MayNameAFolder, Settings


class EmbeddingsSettings(Settings):
    # A sentence-transformers model. Without one, the build's own vectors serve.
    encoder: Annotated[
        str | None, BeforeValidator(lambda name: str(name) if name else None), MayNameAFolder
    ] = None
    # The model's commit, or its folder's checksum. It is looked up unless it is given.
    revision: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _with_revision(cls, values: dict[str, Any]) -> dict[str, Any]:
        if not values.get("encoder") or values.get("revision"):
            return values
        from malmoi.support.hub import resolve_revision

        return {**values, "revision": resolve_revision(str(values["encoder"]))}
