"""What a node asks the browser program, and the most that the program may answer."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from shortener.fetcher import Limits, Outcome
from shortener.fetcher.page_facts import MAX_CLUE_LENGTH, MAX_CLUES_OF_A_SOURCE
from urlcore import MAX_LENGTH, Secret, Source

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


class ResponseFacts(Message):
    secret: Secret
    receiver: str = Field(max_length=MAX_TEXT_LENGTH)
    clues: list[tuple[Source, Annotated[str, Field(max_length=MAX_CLUE_LENGTH)]]] = Field(
        max_length=MAX_CLUES_OF_A_SOURCE * len(Source)
    )
    is_article: bool


class PageResponse(Message):
    hops: list[ResponseHop] = Field(min_length=1, max_length=Limits().hops)
    outcome: Outcome
    reason: str = Field(default="", pattern="^[a-z-]{0,40}$")
    obstacle: str = Field(default="", pattern="^[a-z-]{0,40}$")
    title: str = Field(default="", max_length=MAX_TEXT_LENGTH)
    download: ResponseFile | None = None
    page: ResponseFacts | None = None
    # A JPEG of the last page; empty if there is none.
    picture: bytes = Field(default=b"", max_length=MAX_PICTURE_BYTES)
