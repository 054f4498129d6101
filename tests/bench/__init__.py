"""Times libzarr beside TensorStore and zarr-python. Run it with ./dev bench."""
