"""The explorer. It draws what the core computes, and holds no rule of the product."""
