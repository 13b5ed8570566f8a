from nets import report
