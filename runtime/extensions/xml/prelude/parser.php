<?php

#[\Sengi\Uninstantiable('Cannot directly construct XMLParser, use xml_parser_create() or xml_parser_create_ns() instead')]
#[\Sengi\Uncloneable]
#[\Sengi\Unserializable]
#[\Sengi\StrictProperties]
final class XMLParser {}
