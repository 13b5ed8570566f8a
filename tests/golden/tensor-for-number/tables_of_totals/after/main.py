import json

import torch


def evaluate(errors):
    totals, history, sizes = {"error": 0}, {"worst": []}, {"rows": 0}
    for error in errors:
        totals["error"] += torch.abs(error).sum().item()
        history["worst"].append(torch.max(error).item())
        sizes["rows"] += error.size(0)
    return json.dumps([totals, sizes, {name: sum(values) for name, values in history.items()}])
