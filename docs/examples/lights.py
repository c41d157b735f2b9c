from typing import Annotated, Literal

from pydantic import BaseModel, Field

from diary.tools import Context, tool

Channel = Annotated[int, Field(ge=0, le=255)]
lamp = {"power": "OFF", "brightness": 100, "color": [255, 255, 255]}


class Light(BaseModel):
    power: Literal["ON", "OFF"] | None = None
    brightness: int | None = Field(None, ge=0, le=100)
    color: list[Channel] | None = Field(None, min_length=3, max_length=3, description="[r, g, b]")


@tool(confirm=True)
def light_control(context: Context, light: Light) -> dict:
    """Turn the desk lamp on or off, dim it, or change its colour."""
    lamp.update(light.model_dump(exclude_none=True))
    return lamp
