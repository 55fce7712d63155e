"""Output that waits for the end of its cell, since the cell may yet clear or update it."""

from typing import Generic, TypeVar

Item = TypeVar("Item")


class Held(Generic[Item]):
    """Items in the order that they were shown."""

    def __init__(self) -> None:
        self._items: dict[object, Item] = {}
        self._is_cleared = False
        self._replaced = 0

    def __bool__(self) -> bool:
        """Whether anything was added or cleared since the last `take`."""
        return self._is_cleared or bool(self._items)

    def add(self, item: Item, display_id: object = None) -> None:
        """Add an item at the end, or in the place of the one that has the same id."""
        if self._is_cleared:
            self._replaced += len(self._items)
            self._items.clear()
            self._is_cleared = False
        self._replaced += display_id in self._items
        self._items[object() if display_id is None else display_id] = item

    def clear(self) -> None:
        """Drop the items once there is another, so that a loop's last frame is always kept."""
        self._is_cleared = True

    def take(self) -> tuple[list[Item], int]:
        """Start afresh, and give the items and the number of those that were replaced."""
        taken = list(self._items.values()), self._replaced
        self._items, self._is_cleared, self._replaced = {}, False, 0
        return taken
