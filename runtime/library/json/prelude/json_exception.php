<?php

class JsonException extends Exception
{
}
