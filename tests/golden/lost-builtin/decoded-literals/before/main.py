key = unicode("speaker", "utf-8")
accent = unicode("caf\xc3\xa9", "utf-8")
