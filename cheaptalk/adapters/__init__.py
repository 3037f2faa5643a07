"""Games in the interfaces of other libraries. Each adapter needs an extra."""
