<?php

#[\Sengi\Uncloneable]
#[\Sengi\Unserializable]
class finfo
{
}
