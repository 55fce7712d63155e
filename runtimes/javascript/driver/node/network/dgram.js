// `dgram`.

import { inherit } from "../../properties.js";
import { EventEmitter } from "../events.js";
import { needNetwork } from "./net.js";

export const dgram = needNetwork("dgram", "Socket _createSocketHandle createSocket");
inherit(dgram.Socket, EventEmitter);
