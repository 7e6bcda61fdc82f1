"""The state machine over the model. Start reading at `machine.py`; the other modules hold its actions."""
