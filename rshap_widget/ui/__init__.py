"""The workbench on screen: widgets, bqplot charts, and the handler behind the file viewer."""
