<?php

namespace Random;

#[\Sengi\StrictProperties]
class RandomError extends \Error
{
}

#[\Sengi\StrictProperties]
class BrokenRandomEngineError extends RandomError
{
}

#[\Sengi\StrictProperties]
class RandomException extends \Exception
{
}
