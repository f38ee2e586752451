<?php

#[\Sengi\Uncloneable, \Sengi\Unserializable, \Sengi\StrictProperties]
#[\Sengi\Uninstantiable('Cannot directly construct Socket, use socket_create() instead')]
final class Socket
{
}

#[\Sengi\Uncloneable, \Sengi\Unserializable, \Sengi\StrictProperties]
#[\Sengi\Uninstantiable('Cannot directly construct AddressInfo, use socket_addrinfo_lookup() instead')]
final class AddressInfo
{
}
