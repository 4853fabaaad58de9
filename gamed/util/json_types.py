"""Names for data that is read from or written as JSON, whose shape the type checker can't know."""

from typing import Any, TypeAlias

JsonValue: TypeAlias = Any
JsonObject: TypeAlias = dict[str, JsonValue]
