from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class CalibrateRequest(_message.Message):
    __slots__ = ("frames",)
    FRAMES_FIELD_NUMBER: _ClassVar[int]
    frames: _containers.RepeatedScalarFieldContainer[bytes]
    def __init__(self, frames: _Optional[_Iterable[bytes]] = ...) -> None: ...

class Calibration(_message.Message):
    __slots__ = ("batches",)
    BATCHES_FIELD_NUMBER: _ClassVar[int]
    batches: _containers.RepeatedCompositeFieldContainer[Reply]
    def __init__(self, batches: _Optional[_Iterable[_Union[Reply, _Mapping]]] = ...) -> None: ...

class Orders(_message.Message):
    __slots__ = ("sent_s", "parts", "rescales", "ping", "queued_s", "frames")
    SENT_S_FIELD_NUMBER: _ClassVar[int]
    PARTS_FIELD_NUMBER: _ClassVar[int]
    RESCALES_FIELD_NUMBER: _ClassVar[int]
    PING_FIELD_NUMBER: _ClassVar[int]
    QUEUED_S_FIELD_NUMBER: _ClassVar[int]
    FRAMES_FIELD_NUMBER: _ClassVar[int]
    sent_s: float
    parts: _containers.RepeatedCompositeFieldContainer[Part]
    rescales: _containers.RepeatedCompositeFieldContainer[Rescale]
    ping: bool
    queued_s: float
    frames: _containers.RepeatedScalarFieldContainer[bytes]
    def __init__(self, sent_s: _Optional[float] = ..., parts: _Optional[_Iterable[_Union[Part, _Mapping]]] = ..., rescales: _Optional[_Iterable[_Union[Rescale, _Mapping]]] = ..., ping: _Optional[bool] = ..., queued_s: _Optional[float] = ..., frames: _Optional[_Iterable[bytes]] = ...) -> None: ...

class Part(_message.Message):
    __slots__ = ("id", "lane", "frames", "delay_s", "fixed_s", "stretch", "harness_cpu_s", "yardstick_s", "padding")
    ID_FIELD_NUMBER: _ClassVar[int]
    LANE_FIELD_NUMBER: _ClassVar[int]
    FRAMES_FIELD_NUMBER: _ClassVar[int]
    DELAY_S_FIELD_NUMBER: _ClassVar[int]
    FIXED_S_FIELD_NUMBER: _ClassVar[int]
    STRETCH_FIELD_NUMBER: _ClassVar[int]
    HARNESS_CPU_S_FIELD_NUMBER: _ClassVar[int]
    YARDSTICK_S_FIELD_NUMBER: _ClassVar[int]
    PADDING_FIELD_NUMBER: _ClassVar[int]
    id: int
    lane: str
    frames: _containers.RepeatedScalarFieldContainer[bytes]
    delay_s: float
    fixed_s: float
    stretch: float
    harness_cpu_s: float
    yardstick_s: float
    padding: bytes
    def __init__(self, id: _Optional[int] = ..., lane: _Optional[str] = ..., frames: _Optional[_Iterable[bytes]] = ..., delay_s: _Optional[float] = ..., fixed_s: _Optional[float] = ..., stretch: _Optional[float] = ..., harness_cpu_s: _Optional[float] = ..., yardstick_s: _Optional[float] = ..., padding: _Optional[bytes] = ...) -> None: ...

class Rescale(_message.Message):
    __slots__ = ("lane", "delay_s", "factor")
    LANE_FIELD_NUMBER: _ClassVar[int]
    DELAY_S_FIELD_NUMBER: _ClassVar[int]
    FACTOR_FIELD_NUMBER: _ClassVar[int]
    lane: str
    delay_s: float
    factor: float
    def __init__(self, lane: _Optional[str] = ..., delay_s: _Optional[float] = ..., factor: _Optional[float] = ...) -> None: ...

class Replies(_message.Message):
    __slots__ = ("replies",)
    REPLIES_FIELD_NUMBER: _ClassVar[int]
    replies: _containers.RepeatedCompositeFieldContainer[Reply]
    def __init__(self, replies: _Optional[_Iterable[_Union[Reply, _Mapping]]] = ...) -> None: ...

class Reply(_message.Message):
    __slots__ = ("id", "cpu_s", "paced_s", "busy_s", "detections", "error", "detail", "yardstick_s")
    ID_FIELD_NUMBER: _ClassVar[int]
    CPU_S_FIELD_NUMBER: _ClassVar[int]
    PACED_S_FIELD_NUMBER: _ClassVar[int]
    BUSY_S_FIELD_NUMBER: _ClassVar[int]
    DETECTIONS_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    DETAIL_FIELD_NUMBER: _ClassVar[int]
    YARDSTICK_S_FIELD_NUMBER: _ClassVar[int]
    id: int
    cpu_s: float
    paced_s: float
    busy_s: float
    detections: _containers.RepeatedScalarFieldContainer[bytes]
    error: str
    detail: str
    yardstick_s: float
    def __init__(self, id: _Optional[int] = ..., cpu_s: _Optional[float] = ..., paced_s: _Optional[float] = ..., busy_s: _Optional[float] = ..., detections: _Optional[_Iterable[bytes]] = ..., error: _Optional[str] = ..., detail: _Optional[str] = ..., yardstick_s: _Optional[float] = ...) -> None: ...

class StatusRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class Status(_message.Message):
    __slots__ = ("cores", "quota_cores", "periods", "throttled_periods", "throttled_s", "memory_bytes", "cpu_s")
    CORES_FIELD_NUMBER: _ClassVar[int]
    QUOTA_CORES_FIELD_NUMBER: _ClassVar[int]
    PERIODS_FIELD_NUMBER: _ClassVar[int]
    THROTTLED_PERIODS_FIELD_NUMBER: _ClassVar[int]
    THROTTLED_S_FIELD_NUMBER: _ClassVar[int]
    MEMORY_BYTES_FIELD_NUMBER: _ClassVar[int]
    CPU_S_FIELD_NUMBER: _ClassVar[int]
    cores: int
    quota_cores: float
    periods: int
    throttled_periods: int
    throttled_s: float
    memory_bytes: int
    cpu_s: float
    def __init__(self, cores: _Optional[int] = ..., quota_cores: _Optional[float] = ..., periods: _Optional[int] = ..., throttled_periods: _Optional[int] = ..., throttled_s: _Optional[float] = ..., memory_bytes: _Optional[int] = ..., cpu_s: _Optional[float] = ...) -> None: ...
