import threading

from tests.support.model_server import diarist


def notes(count):
    return "".join(f"Note {number}\n" for number in range(1, count + 1))


def prompt_of(body):
    return next(message["content"] for message in body["messages"] if message["role"] == "user")


def is_first_round(body):
    return body["messages"][-1]["role"] == "user"


def paid_for(model):
    """The prompts for which an entry was asked, each as often as it was."""
    return sorted(prompt_of(body) for body in model.requests if is_first_round(body))


def hold(model, when):
    """Answer as usual, but keep the requests that `when` picks waiting. Gives them, and the event that lets them go."""
    held, go = [], threading.Event()

    def respond(body):
        reply = diarist(body)
        if when(body) and not go.is_set():
            held.append(prompt_of(body))
            reply.hold = go
        return reply

    model.respond = respond
    return held, go
