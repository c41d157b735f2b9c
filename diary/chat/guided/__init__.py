"""Rounds for a built-in model that was not made for tools.

Given the whole job, such a model saves greetings and echoes JSON. So it gets one small question at a time, and its
answers are put together as the calls that a larger model would have made. The loop runs those as it runs any others.
"""
