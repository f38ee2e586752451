<?php

#[\Sengi\Uncloneable]
#[\Sengi\Unserializable]
#[\Sengi\StrictProperties]
#[\Sengi\Uninstantiable('Cannot directly construct GdImage, use an imagecreate* function instead')]
final class GdImage
{
}
