package extract

func (c *chooser) isPlain() bool { return false }

func (c *chooser) completePlainPage() {}
