"""Each chart, described once as a ``Chart``, and the renderer that draws one with Matplotlib."""
