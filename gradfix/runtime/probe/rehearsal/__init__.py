"""`gradfix revive`: a short run that answers the analysis's questions, and tells what a crash was made of."""
