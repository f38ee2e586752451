<?php

#[\Sengi\Uncloneable, \Sengi\Unserializable, \Sengi\StrictProperties]
#[\Sengi\Uninstantiable('Cannot directly construct OpenSSLCertificate, use openssl_x509_read() instead')]
final class OpenSSLCertificate
{
}

#[\Sengi\Uncloneable, \Sengi\Unserializable, \Sengi\StrictProperties]
#[\Sengi\Uninstantiable('Cannot directly construct OpenSSLCertificateSigningRequest, use openssl_csr_new() instead')]
final class OpenSSLCertificateSigningRequest
{
}

#[\Sengi\Uncloneable, \Sengi\Unserializable, \Sengi\StrictProperties]
#[\Sengi\Uninstantiable('Cannot directly construct OpenSSLAsymmetricKey, use openssl_pkey_new() instead')]
final class OpenSSLAsymmetricKey
{
}
