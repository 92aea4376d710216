"""Turns plain JSON values into the types that annotations name.

An annotation is compiled once into a reader. Fields that a type does not know are ignored, so a
producer may add one before its workers know of it.
"""

from __future__ import annotations

import dataclasses
import functools
import inspect
import sys
import types
import typing
from collections import abc, deque
from enum import Enum
from typing import Any, Literal, TypeVar, get_args, get_origin

from ._json import MisfitError, dumps, loads
from ._scalars import SCALARS, Reader, expected

_ARRAYS: dict[Any, type] = {
    **{kind: kind for kind in (list, set, frozenset, deque, tuple)},
    **dict.fromkeys((abc.Sequence, abc.MutableSequence, abc.Collection, abc.Iterable), list),
    **dict.fromkeys((abc.Set, abc.MutableSet), set),
}
_OBJECTS = (dict, abc.Mapping, abc.MutableMapping)


class Shape:
    """The reader of one annotation. Making it raises `TypeError` if JSON cannot give that type."""

    def __init__(self, annotation: Any) -> None:
        self._read = _Compiler().compile(annotation)
        self.takes_anything = self._read is _unchanged

    def read(self, value: Any, what: str) -> Any:
        """Converts a value. If it does not fit, the error names the field, starting from `what`."""
        try:
            return self._read(value)
        except MisfitError as misfit:
            raise misfit.as_payload_error(what) from None


@functools.lru_cache(maxsize=1024)
def _cached_shape(annotation: Any, spelling: str) -> Shape:
    """Unions are equal whatever their order, but are read in order. The spelling tells which."""
    return Shape(annotation)


def shape_of(annotation: Any) -> Shape:
    if not _is_hashable(annotation):
        return Shape(annotation)
    return _cached_shape(annotation, repr(annotation))


def annotation_of(function: Any, name: str) -> Any:
    """Resolves one annotation alone, since the others may name what only a type checker imports."""
    while isinstance(function, functools.partial):
        function = function.func
    function = inspect.unwrap(function)
    if isinstance(function, type):
        return function
    written = _written_annotations(function).get(name, Any)
    holder = types.SimpleNamespace(__annotations__={name: written})
    return _resolve(holder, function, getattr(function, "__globals__", {}))[name]


def signature_of(function: Any) -> inspect.Signature:
    """Does not mind annotations that name what is not defined yet."""
    if sys.version_info >= (3, 14):
        from annotationlib import Format

        return inspect.signature(function, annotation_format=Format.FORWARDREF)
    return inspect.signature(function)


def _written_annotations(function: Any) -> dict[str, Any]:
    try:
        return getattr(function, "__annotations__", {})
    except NameError:
        # From Python 3.14 on, asking for one annotation evaluates them all.
        signature = signature_of(function)
        written = {name: each.annotation for name, each in signature.parameters.items()}
        written["return"] = signature.return_annotation
        return {name: each for name, each in written.items() if each is not signature.empty}


def _resolve(holder: Any, owner: Any, names: dict[str, Any] | None = None) -> dict[str, Any]:
    parameters = {each.__name__: each for each in getattr(owner, "__type_params__", ())}
    try:
        return typing.get_type_hints(holder, names, parameters or None)
    except NameError as error:
        raise TypeError(
            f"an annotation of {owner.__qualname__} cannot be resolved: {error};"
            " define or import that type at the top level of its module"
        ) from None


def _is_hashable(value: Any) -> bool:
    try:
        hash(value)
    except TypeError:
        return False
    return True


def _unchanged(value: Any) -> Any:
    return value


class _Compiler:
    def __init__(self) -> None:
        self._named: dict[Any, Reader] = {}

    def compile(self, annotation: Any) -> Reader:
        kind, arguments = get_origin(annotation) or annotation, get_args(annotation)
        if kind is Any or kind is object or isinstance(kind, TypeVar):
            return _unchanged
        if kind is None or kind is typing.NoReturn:
            return SCALARS[type(None)]
        if kind in SCALARS:
            return SCALARS[kind]
        if kind is typing.Annotated or getattr(kind, "_name", "") in ("Required", "NotRequired"):
            return self.compile(arguments[0])
        if kind is typing.Union or kind is types.UnionType:
            return _union({option: self.compile(option) for option in arguments})
        if kind is Literal:
            return _choice(arguments)
        if kind is tuple and arguments and arguments[-1] is not ...:
            return _fixed_array([self.compile(each) for each in arguments])
        if kind in _ARRAYS:
            return _array(_ARRAYS[kind], self.compile(arguments[0] if arguments else Any))
        if kind in _OBJECTS:
            key, value = arguments or (Any, Any)
            return _mapping(self.compile(key), self.compile(value))
        if annotation not in self._named:
            # A type that contains itself finds this placeholder, and so is compiled only once.
            self._named[annotation] = lambda value: self._named[annotation](value)
            self._named[annotation] = self._compile_named(kind, arguments)
        return self._named[annotation]

    def _compile_named(self, kind: Any, arguments: tuple[Any, ...]) -> Reader:
        given = dict(zip(getattr(kind, "__parameters__", ()), arguments, strict=False))
        if hasattr(kind, "__supertype__"):
            return self.compile(kind.__supertype__)
        if type(kind).__name__ == "TypeAliasType":
            return self.compile(_substitute(kind.__value__, given))
        if isinstance(kind, type):
            if issubclass(kind, Enum):
                return _choice(tuple(kind))
            if hasattr(kind, "model_validate"):
                return _pydantic(kind)
            if dataclasses.is_dataclass(kind) or issubclass(kind, dict | tuple):
                fields = _resolve(kind, kind).items()
                return self._compile_class(kind, {k: _substitute(v, given) for k, v in fields})
        raise _unsupported(kind)

    def _compile_class(self, kind: Any, fields: dict[str, Any]) -> Reader:
        if hasattr(kind, "_fields"):
            readers = [self.compile(fields.get(name, Any)) for name in kind._fields]
            read = _fixed_array(readers)
            return lambda value: kind(*read(value))
        if dataclasses.is_dataclass(kind):
            parameters = signature_of(kind).parameters
            fields = {name: each for name, each in fields.items() if name in parameters}
            required = {n for n in fields if parameters[n].default is inspect.Parameter.empty}
        elif hasattr(kind, "__required_keys__"):
            # The class itself does not see a NotRequired that is written inside a string.
            marked = typing.get_type_hints(kind, include_extras=True)
            required = {
                name
                for name in kind.__required_keys__
                if getattr(get_origin(marked[name]), "_name", "") != "NotRequired"
            }
        else:
            raise _unsupported(kind)
        return _Record(kind, {name: self.compile(each) for name, each in fields.items()}, required)


def _unsupported(kind: Any) -> TypeError:
    return TypeError(
        f"{getattr(kind, '__name__', kind)} cannot be read from JSON;"
        " use a dataclass, a TypedDict, a Pydantic model or a plain type"
    )


def _substitute(annotation: Any, given: dict[Any, Any]) -> Any:
    """Puts the arguments of a generic type into the annotation of one of its fields."""
    if isinstance(annotation, TypeVar):
        return given.get(annotation, Any)
    if get_origin(annotation) and (variables := getattr(annotation, "__parameters__", ())):
        return annotation[tuple(given.get(each, Any) for each in variables)]
    return annotation


class _Record:
    """Reads a dataclass or a TypedDict."""

    def __init__(self, kind: Any, fields: dict[str, Reader], required: set[str]) -> None:
        self.fields = fields
        self._kind = kind
        self._required = required

    def __call__(self, value: Any) -> Any:
        if type(value) is not dict:
            raise expected("an object", value)
        found = {}
        for name, read in self.fields.items():
            # A required field that may be null may also be left out, as many writers do.
            if name in value or name in self._required:
                try:
                    found[name] = read(value.get(name))
                except MisfitError as misfit:
                    cause = misfit if name in value else MisfitError("it is missing")
                    raise cause.under(name) from None
        try:
            return self._kind(**found)
        except ValueError as error:
            raise MisfitError(str(error)) from None


def _union(options: dict[Any, Reader]) -> Reader:
    plain = {kind for kind in (type(None), bool, int, str) if kind in options}
    readers = [read for kind, read in options.items() if kind is not type(None)]

    def read_any(value: Any) -> Any:
        if type(value) in plain:
            return value
        ranked = readers
        if type(value) is dict and len(readers) > 1:
            # Unknown fields are ignored, so the first class that fits might lose some of them.
            ranked = sorted(readers, key=lambda r: len(value.keys() - getattr(r, "fields", value)))
        misfits = []
        for read in ranked:
            try:
                return read(value)
            except MisfitError as misfit:
                misfits.append(misfit)
        # The option that got furthest into the value is most likely the one that was meant.
        raise next((misfit for misfit in misfits if misfit.path), misfits[0])

    return read_any


def _choice(options: tuple[Any, ...]) -> Reader:
    by_json: dict[str, Any] = {dumps(option): option for option in options}

    def read(value: Any) -> Any:
        text = dumps(value)
        if text not in by_json:
            raise MisfitError(f"expected one of {', '.join(by_json)}")
        return by_json[text]

    return read


def _read_at(key: object, read: Reader, value: Any) -> Any:
    try:
        return read(value)
    except MisfitError as misfit:
        raise misfit.under(key) from None


def _array(kind: type, read_item: Reader) -> Reader:
    def read(value: Any) -> Any:
        if type(value) is not list:
            raise expected("an array", value)
        return kind(_read_at(index, read_item, item) for index, item in enumerate(value))

    return read


def _fixed_array(readers: list[Reader]) -> Reader:
    def read(value: Any) -> Any:
        if type(value) is not list:
            raise expected("an array", value)
        if len(value) != len(readers):
            raise MisfitError(f"expected {len(readers)} items, got {len(value)}")
        return tuple(_read_at(index, readers[index], item) for index, item in enumerate(value))

    return read


def _mapping(read_key: Reader, read_value: Reader) -> Reader:
    def read_quoted_key(key: str) -> Any:
        try:
            return read_key(key)
        except MisfitError as misfit:
            # JSON has only strings as keys, so a number was written in quotes.
            try:
                return read_key(loads(key))
            except ValueError:
                raise misfit from None

    def read(value: Any) -> Any:
        if type(value) is not dict:
            raise expected("an object", value)
        return {
            _read_at(key, read_quoted_key, key): _read_at(key, read_value, item)
            for key, item in value.items()
        }

    return read


def _pydantic(model: Any) -> Reader:
    from pydantic import ValidationError

    def read(value: Any) -> Any:
        try:
            try:
                # Pydantic's own JSON reader would pass a decimal through a float.
                return model.model_validate(value)
            except ValidationError:
                # A strict field takes a string for a date or the like only from JSON.
                return model.model_validate_json(str(dumps(value)))
        except ValidationError as error:
            first = error.errors()[0]
            misfit = MisfitError(first["msg"])
            for key in reversed(first["loc"]):
                misfit.under(key)
            raise misfit from None

    return read
