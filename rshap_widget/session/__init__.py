"""The workbench without a screen: its state, the commands that change it, and its answers."""
