"""`gradfix revive`: runs the script, repairs what stops it, and says truthfully whether it runs."""
