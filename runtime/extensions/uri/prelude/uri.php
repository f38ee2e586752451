<?php

namespace Uri;

enum UriComparisonMode
{
    case IncludeFragment;
    case ExcludeFragment;
}

#[\Sengi\StrictProperties]
class UriException extends \Exception
{
}

#[\Sengi\StrictProperties]
class UriError extends \Error
{
}

#[\Sengi\StrictProperties]
class InvalidUriException extends UriException
{
}
