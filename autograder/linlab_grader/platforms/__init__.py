"""Canvas, Moodle, Blackboard and Brightspace: their downloads in, and their grade files out."""
