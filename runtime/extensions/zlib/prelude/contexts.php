<?php

#[\Sengi\Uninstantiable('Cannot directly construct InflateContext, use inflate_init() instead')]
#[\Sengi\Uncloneable, \Sengi\Unserializable, \Sengi\StrictProperties]
final class InflateContext
{
}

#[\Sengi\Uninstantiable('Cannot directly construct DeflateContext, use deflate_init() instead')]
#[\Sengi\Uncloneable, \Sengi\Unserializable, \Sengi\StrictProperties]
final class DeflateContext
{
}
