"""Time as the data has it: its clock, its steps, its holes and the calendar's periods."""
