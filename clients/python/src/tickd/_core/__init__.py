"""The client's workings. Nothing here is public under this name: import it from `tickd`."""
