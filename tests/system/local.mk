# One program for each topic.
