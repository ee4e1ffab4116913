"""Questions about a decode: how do decoders differ, whose fault is it, why not this?"""
