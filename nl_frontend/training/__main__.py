"""Retrains everything in `nl_frontend/models`: python -m nl_frontend.training QUESTIONS."""

import argparse
import logging
import shutil
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file

from mediator import MediatorError
from nl_frontend.candidates import runtime
from nl_frontend.candidates.features import features
from nl_frontend.classify import training as classifier
from nl_frontend.decline import training as decline
from nl_frontend.rank import WEIGHTS
from nl_frontend.rank.lstm import training as baselines
from nl_frontend.rank.lstm import trees
from nl_frontend.training.batches import steps
from nl_frontend.training.corpus import Corpus
from nl_frontend.training.examples import Example
from nl_frontend.training.export import export, save_words
from nl_frontend.training.fit import Course, fit
from nl_frontend.training.network import WORDS, Network
from nl_frontend.training.ranking import fit_ranker, held_out_beams
from nl_frontend.training.restore import weights
from nl_frontend.training.spider import HELD_OUT, prepared, records

PRETRAINED = "sentence-transformers/all-MiniLM-L6-v2"
LESSONS = 240_000
MINUTES = 75

log = logging.getLogger("training")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m nl_frontend.training", description=__doc__)
    parser.add_argument("questions", type=Path, help="the folder that holds spider/")
    parser.add_argument("--lessons", type=int, default=LESSONS, help="how many examples the network sees")
    parser.add_argument("--minutes", type=float, default=MINUTES, help="the most time for the network")
    parser.add_argument(
        "--from-shipped", action="store_true", help="go on from the network that is installed"
    )
    parser.add_argument(
        "--checkpoint", type=Path, default=Path("ask-training.pt"), help="where a stopped run goes on from"
    )
    arguments = parser.parse_args()
    if not (arguments.questions / "spider" / "train.jsonl.gz").exists():
        parser.error(f"{arguments.questions} has no spider/train.jsonl.gz")
    if arguments.lessons <= 0 or arguments.minutes <= 0:
        parser.error("--lessons and --minutes must be above 0")
    if not arguments.checkpoint.parent.is_dir():
        parser.error(f"{arguments.checkpoint.parent} is no folder")
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S", level=logging.ERROR)
    log.setLevel(logging.INFO)
    try:
        trees.parser()  # needed last, so missed now rather than in an hour
        course = Course(arguments.lessons, arguments.minutes, arguments.from_shipped)
        train(arguments.questions, course, arguments.checkpoint)
    except MediatorError as error:
        parser.error(str(error))
    except KeyboardInterrupt:
        parser.exit(
            130, f"Stopped. The same command goes on from {arguments.checkpoint}, if it got that far.\n"
        )


def train(folder: Path, course: Course, checkpoint: Path) -> None:
    spider = folder / "spider"
    questions = [each for each in records(spider / "train.jsonl.gz") if each["status"] != "no_database"]
    corpus, held_out = Corpus(questions), {}
    with tempfile.TemporaryDirectory() as scratch:
        names = sorted({each["db"] for each in questions})
        for place, name in enumerate(names, 1):
            log.info("Reading %s, database %d of %d", name, place, len(names))
            corpus.add_database(name, database := prepared(spider, name, Path(scratch)))
            if name in HELD_OUT:
                held_out[name] = database

        # The shipped network is replaced only by a finished one.
        (staged := Path(scratch, "generator")).mkdir()
        log.info("Training the network")
        train_generator(corpus.example, course, checkpoint, staged)
        shutil.copytree(staged, runtime.FOLDER, dirs_exist_ok=True)
        log.info("Fitting the classifier")
        classifier.train(folder)
        log.info("Fitting the ranker")
        fit_ranker(list(held_out_beams(corpus, held_out))).save(runtime.FOLDER / WEIGHTS)
        log.info("Fitting the model that declines")
        decline.train(held_out, questions)
        log.info("Fitting the baseline rankers")
        baselines.train(baselines.choices_of(each.example for each in corpus.seen))
    checkpoint.unlink()
    log.info("Done")


def train_generator(
    example: Callable[[Random], Example], course: Course, checkpoint: Path, folder: Path
) -> None:
    """On a GPU if there is one."""
    torch.manual_seed(0)
    shutil.copyfile(hf_hub_download(PRETRAINED, "tokenizer.json"), folder / "tokenizer.json")
    pretrained = load_file(hf_hub_download(PRETRAINED, "model.safetensors"))
    if course.from_shipped:
        shutil.copy(runtime.FOLDER / "words.npz", folder)
    else:
        save_words(pretrained[WORDS], folder)
    with np.load(folder / "words.npz") as words:
        pretrained[WORDS] = torch.from_numpy(words["vectors"] * words["scales"])
        read = partial(
            features, spelling=runtime.spelling(folder / "tokenizer.json"), vectors=words["vectors"]
        )
    network = Network(pretrained)
    if course.from_shipped:
        network.load_state_dict(weights(runtime.FOLDER))
        network.freeze_lower_half()
    network.to("cuda" if torch.cuda.is_available() else "cpu")
    fit(network, partial(steps, example, read), course, checkpoint)
    export(network, folder)


if __name__ == "__main__":
    main()
