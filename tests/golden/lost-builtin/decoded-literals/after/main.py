key = "speaker"
accent = unicode("caf\xc3\xa9", "utf-8")
