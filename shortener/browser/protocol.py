"""What a node asks the browser program, and the most that the program may answer."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from shortener.fetcher import Limits, Outcome
from urlcore import MAX_LENGTH

PATH = "/trace"
PICTURE_SIZE = (640, 400)
MAX_PICTURE_BYTES = 100 * 1024
MAX_TEXT_LENGTH = 300
MAX_RESPONSE_BYTES = 512 * 1024

Via = Literal["start", "redirect", "refresh", "meta-refresh", "script"]


class Message(BaseModel):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")


class PageRequest(Message):
    url: str = Field(pattern="^https?://", max_length=MAX_LENGTH)
    # What our own short links start with. The browser requests nothing under these addresses, so
    # it counts no click and spends no visit.
    own_addresses: list[str] = []


class ResponseHop(Message):
    url: str = Field(max_length=MAX_LENGTH)
    status: int | None = Field(default=None, ge=100, le=999)
    via: Via


class ResponseFile(Message):
    name: str = Field(max_length=MAX_TEXT_LENGTH)
    type: str = Field(max_length=MAX_TEXT_LENGTH)


class PageResponse(Message):
    hops: list[ResponseHop] = Field(min_length=1, max_length=Limits().hops)
    outcome: Outcome
    reason: str = Field(default="", pattern="^[a-z-]{0,40}$")
    obstacle: str = Field(default="", pattern="^[a-z-]{0,40}$")
    title: str = Field(default="", max_length=MAX_TEXT_LENGTH)
    download: ResponseFile | None = None
    # A JPEG of the last page; empty if there is none.
    picture: bytes = Field(default=b"", max_length=MAX_PICTURE_BYTES)
