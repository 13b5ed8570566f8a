def remember(model):
    for name, value in model.named_parameters():
        model.register_buffer("{}_mean".format(name), value.data)
        model.register_buffer(name.replace(".", "_") + "_old", value.data)
    for name, layer in model.named_children():
        model.add_module(name + "_copy", layer)
